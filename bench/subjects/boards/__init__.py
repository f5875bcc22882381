"""A pool of like boards, and what each is doing."""
