"""The ways of learning from features. Each validates itself, and can be taught again on other photos."""
