//! What a script makes and needs, from the commands that it runs. Knows nothing of Coder.
