"""What a statement's order and arithmetic say of its lines, where their labels leave it open."""
