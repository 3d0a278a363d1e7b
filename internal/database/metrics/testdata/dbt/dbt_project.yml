name: cinema
profile: cinema
flags:
  send_anonymous_usage_stats: false
