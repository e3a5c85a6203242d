"""Speed, memory and accuracy beside the peers, in the same run and on the same cores."""
