"""Turn text into vectors with a pretrained sentence encoder. Needs the extra `encoder`."""
