"""A different problem for each student: variants, form codes and multiple choice."""
