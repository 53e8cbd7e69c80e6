"""What the two servers share: where they listen, and whom they answer."""
