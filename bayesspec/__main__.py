"""`python -m bayesspec`."""

from bayesspec.cli import main

raise SystemExit(main())
