bots:
  - bot
  - curl
