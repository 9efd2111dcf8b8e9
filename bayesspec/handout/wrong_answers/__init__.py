"""Why a wrong answer is wrong, in words and as working."""
