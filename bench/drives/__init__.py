"""Where drives come from and go to: what the user names, recordings, and exports."""
