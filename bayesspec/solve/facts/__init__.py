"""Problems that give a few probabilities and no full model."""
