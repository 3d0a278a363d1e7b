# The bot beside a local model. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, or
# DISCORD_TOKEN, and run: docker compose up
services:
  bot:
    build: .
    restart: unless-stopped
    stop_grace_period: 35s
    environment:
      OPENAI_BASE_URL: http://model:11434/v1
      OPENAI_MODEL: &model ${MODEL:-qwen3:4b-instruct}
      OPENAI_CONTEXT_TOKENS: &window ${CONTEXT_TOKENS:-32768}
      SLACK_BOT_TOKEN:
      SLACK_APP_TOKEN:
      DISCORD_TOKEN:
    volumes:
      - memory:/data
      # For databases and documents, write a config with `bot init`, and mount it:
      # - ./config.toml:/data/config.toml:ro
    depends_on:
      download:
        condition: service_completed_successfully

  model:
    image: ollama/ollama
    restart: unless-stopped
    environment:
      OLLAMA_CONTEXT_LENGTH: *window
    volumes:
      - models:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s

  download:
    image: ollama/ollama
    command: [pull, *model]
    environment:
      OLLAMA_HOST: model:11434
    depends_on:
      model:
        condition: service_healthy

volumes:
  memory:
  models:
