"""What the other acme packages are built on."""
