cinema:
  target: local
  outputs:
    local:
      type: duckdb
      path: cinema.duckdb
      config_options:
        autoinstall_known_extensions: false
