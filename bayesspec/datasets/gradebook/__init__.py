"""Tables with a row for each student: a roster, their answers, their marks."""
