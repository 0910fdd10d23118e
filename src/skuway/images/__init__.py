"""Getting images from untrusted sources, and checking that they are images."""
