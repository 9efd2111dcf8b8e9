- id: bayesspec
  name: check probability specs
  entry: bayesspec check
  language: python
  files: \.(bayes|sheet)\.toml$
