"""What analysts mean by their words: concepts, and the measures built on them."""
