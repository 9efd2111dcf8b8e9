"""One screening problem in icepool. The arguments are three numbers of hundredths."""

import sys

import icepool


def among_positives(carrier, found, flagged):
    return carrier if (found if carrier else flagged) else icepool.Reroll


coins = (icepool.coin(int(word), 100) for word in sys.argv[1:])
print(icepool.map(among_positives, *coins).probability(True))
