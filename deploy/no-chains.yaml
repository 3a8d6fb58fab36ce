# What docker-compose.yml mounts when .env has no CONFIG_FILE.
chains: {}
