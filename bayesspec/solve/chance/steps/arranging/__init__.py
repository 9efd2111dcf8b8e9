"""The counting chapter: arrangements, selections, and the methods for `ways`."""
