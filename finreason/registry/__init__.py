"""Which models and datasets exist, and who is champion."""
