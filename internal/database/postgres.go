package database

var postgresDialect = &dialect{name: "PostgreSQL"}
