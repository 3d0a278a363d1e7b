#!/usr/bin/env bash
# Starts or stops the database servers that the tests use, on 127.0.0.1 and with
# their data in DIR. Run it as root on Debian, with micromamba and Python; it
# installs what is missing. "start" prints the variables that the tests read:
#
#   eval "$(scripts/test-servers.sh start /tmp/servers)"
#
#   POSTGRES      PostgreSQL 18, from conda-forge
#   PGBOUNCER     PgBouncer in session mode, in front of it
#   OLD_POSTGRES  Debian's PostgreSQL, with pg_cron
#   MYSQL         Oracle's MySQL 8.4, from conda-forge
#   MARIADB       Debian's MariaDB
#   CLICKHOUSE    Debian's ClickHouse
#   CHDB          a current ClickHouse engine, behind chdb_server.py
#
# NAME_PORT chooses another port for one of them. They run as nobody, who must be
# able to reach DIR. Their passwords are public: keep no real data in them.
set -euo pipefail

fail() {
	echo "test-servers: $*" >&2
	exit 1
}

if [[ $# -ne 2 || ! $1 =~ ^(start|stop)$ ]]; then
	echo "usage: $0 start|stop DIR" >&2
	exit 2
fi
[[ $EUID -eq 0 ]] || fail "run this as root"
dir=$(realpath -m "$2")
postgres_port=${POSTGRES_PORT:-15432}
pgbouncer_port=${PGBOUNCER_PORT:-16432}
old_postgres_port=${OLD_POSTGRES_PORT:-15433}
mysql_port=${MYSQL_PORT:-13306}
mariadb_port=${MARIADB_PORT:-13307}
clickhouse_port=${CLICKHOUSE_PORT:-19000}
chdb_port=${CHDB_PORT:-19001}
servers=(pgbouncer postgres old_postgres mysql mariadb clickhouse chdb)
scripts=$(dirname "$(realpath "$0")")
programs=/var/cache/switchboard-test-servers # outside root's home, which nobody cannot enter
password=switchboard-test
PATH=$PATH:/usr/sbin
as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

apt_get() {
	export DEBIAN_FRONTEND=noninteractive
	apt-get -qq -y --no-install-recommends "$@" || { apt-get -qq update && apt-get -qq -y --no-install-recommends "$@"; }
}

# unpack PACKAGE: gets a server without installing it, which would start a service.
unpack() {
	[[ -x $programs/$1/usr/sbin/$1 ]] && return
	apt_get download "$1"
	dpkg -x "$1"_*.deb "$programs/$1"
	rm "$1"_*.deb
}

# from_conda PACKAGE=VERSION PROGRAM
from_conda() {
	local prefix=$programs/${1/=/-}
	[[ -x $prefix/bin/$2 ]] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1"
}

debian_postgres() { compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1 | cut -d / -f 5; }

install_missing() {
	local package
	mkdir -p "$programs"
	[[ -n $(debian_postgres) ]] || apt_get install postgresql
	for package in "postgresql-$(debian_postgres)-cron" mariadb-server-core mariadb-client-core clickhouse-common libevent-2.1-7 libc-ares2; do
		dpkg -s "$package" &>/dev/null || apt_get install "$package"
	done
	unpack clickhouse-server
	unpack pgbouncer
	from_conda postgresql=18 postgres
	from_conda mysql-server=8.4 mysqld
	from_conda python=3.13 python
	"$programs/python-3.13/bin/python" -m pip install --quiet --root-user-action ignore chdb-core==26.11.1
}

# running NAME: whether the process in NAME.pid is still that server.
running() {
	[[ -f $1.pid ]] && grep -qsaF "$dir/$1" "/proc/$(<"$1.pid")/cmdline"
}

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# launch NAME PORT COMMAND...
launch() {
	local name=$1 port=$2
	shift 2
	listening "$port" && fail "port $port is taken; choose another with ${name^^}_PORT"
	setsid "${as_nobody[@]}" "$@" >"$name.log" 2>&1 </dev/null &
	echo $! >"$name.pid"
}

# await NAME COMMAND...: waits until the command succeeds.
await() {
	local name=$1
	shift
	for _ in {1..600}; do
		"$@" &>/dev/null && return
		kill -0 "$(<"$name.pid")" 2>/dev/null || break
		sleep 0.2
	done
	tail -n 20 "$name.log"
	fail "$name did not start; see $dir/$name.log"
}

# start_postgres NAME PORT BIN OPTION...
start_postgres() {
	local name=$1 port=$2 bin=$3
	shift 3
	if [[ ! -d $name/data ]]; then
		echo "$password" >"$name/password"
		"${as_nobody[@]}" "$bin/initdb" -D "$name/data" -U postgres -A scram-sha-256 --pwfile "$name/password" \
			-E UTF8 --locale C.UTF-8 --no-sync >/dev/null
	fi
	running "$name" || launch "$name" "$port" "$bin/postgres" -D "$dir/$name/data" -h 127.0.0.1 -p "$port" \
		-k '' -c shared_buffers=32MB -c max_connections=300 -c fsync=off -c timezone=UTC "$@"
	await "$name" "$bin/pg_isready" -h 127.0.0.1 -p "$port"
}

# Only what it needs to start is set, so that it refuses what a stock one does.
start_pgbouncer() {
	echo "\"postgres\" \"$password\"" >pgbouncer/users.txt
	cat >pgbouncer/pgbouncer.ini <<-INI
		[databases]
		* = host=127.0.0.1 port=$postgres_port
		[pgbouncer]
		listen_addr = 127.0.0.1
		listen_port = $pgbouncer_port
		unix_socket_dir =
		auth_type = scram-sha-256
		auth_file = $dir/pgbouncer/users.txt
		auth_user = postgres
		pool_mode = session
	INI
	running pgbouncer || launch pgbouncer "$pgbouncer_port" "$programs/pgbouncer/usr/sbin/pgbouncer" "$dir/pgbouncer/pgbouncer.ini"
	await pgbouncer listening "$pgbouncer_port"
}

# start_mysql NAME PORT: starts "mysql" or "mariadb". Neither gets its time zone
# tables, as on many a real server.
start_mysql() {
	local name=$1 port=$2 server install
	local options=(--no-defaults --datadir="$dir/$name/data" --innodb-buffer-pool-size=32M --key-buffer-size=1M
		--innodb-flush-log-at-trx-commit=0 --skip-name-resolve --skip-log-bin --performance-schema=off)
	if [[ $name == mysql ]]; then
		server=$programs/mysql-server-8.4/bin/mysqld
		options+=(--innodb-redo-log-capacity=16M --mysqlx=off --innodb-doublewrite=off --max-connections=300)
		install=("$server" "${options[@]}" --initialize-insecure)
	else
		server=mariadbd
		options+=(--innodb-log-file-size=8M --aria-pagecache-buffer-size=4M)
		install=(mariadb-install-db "${options[@]}" --skip-test-db)
	fi
	[[ -d $name/data ]] || "${as_nobody[@]}" "${install[@]}" &>"$name.log" || fail "$name was not set up; see $dir/$name.log"
	cat >"$name/init.sql" <<-SQL
		CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '$password';
		GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;
	SQL
	running "$name" || launch "$name" "$port" "$server" "${options[@]}" --bind-address=127.0.0.1 --port="$port" \
		--socket=mysql.sock --init-file="$dir/$name/init.sql" --character-set-server=utf8mb4
	await "$name" listening "$port"
}

# Debian's ClickHouse has no CREATE USER, so the read-only account is made here.
start_clickhouse() {
	local common="<password>$password</password><networks><ip>127.0.0.1</ip></networks><quota>default</quota>"
	cat >clickhouse/config.xml <<-XML
		<yandex>
		  <logger><level>warning</level><console>1</console></logger>
		  <listen_host>127.0.0.1</listen_host>
		  <tcp_port>$clickhouse_port</tcp_port>
		  <path>$dir/clickhouse/data/</path>
		  <timezone>UTC</timezone>
		  <mark_cache_size>16777216</mark_cache_size>
		  <users_config>users.xml</users_config>
		  <default_profile>default</default_profile>
		</yandex>
	XML
	cat >clickhouse/users.xml <<-XML
		<yandex>
		  <profiles>
		    <default><background_pool_size>2</background_pool_size></default>
		    <reader><readonly>1</readonly></reader>
		  </profiles>
		  <users>
		    <default>$common<profile>default</profile></default>
		    <reader>$common<profile>reader</profile></reader>
		  </users>
		  <quotas><default/></quotas>
		</yandex>
	XML
	running clickhouse || launch clickhouse "$clickhouse_port" "$programs/clickhouse-server/usr/sbin/clickhouse-server" \
		--config-file="$dir/clickhouse/config.xml"
	await clickhouse listening "$clickhouse_port"
}

start_chdb() {
	cp "$scripts/chdb_server.py" chdb/
	running chdb || launch chdb "$chdb_port" "$programs/python-3.13/bin/python" chdb/chdb_server.py "$chdb_port" "$dir/chdb/data"
	await chdb listening "$chdb_port"
}

start() {
	umask 022
	mkdir -p "$dir"
	cd "$dir"
	mkdir -p "${servers[@]}"
	chmod a+x .
	chown nobody:nogroup "${servers[@]}"
	"${as_nobody[@]}" test -w "$dir/postgres" || fail "the user nobody cannot reach $dir; choose a folder under /tmp"
	install_missing
	start_postgres postgres "$postgres_port" "$programs/postgresql-18/bin" -c shared_preload_libraries=pg_stat_statements
	start_pgbouncer
	start_postgres old_postgres "$old_postgres_port" "/usr/lib/postgresql/$(debian_postgres)/bin" \
		-c shared_preload_libraries=pg_cron -c cron.database_name=postgres
	start_mysql mysql "$mysql_port"
	start_mysql mariadb "$mariadb_port"
	start_clickhouse
	start_chdb
}

stop() {
	cd "$dir" 2>/dev/null || return 0
	for name in "${servers[@]}"; do
		local signal=TERM
		[[ $name == *postgres ]] && signal=INT # TERM would wait for its clients
		running "$name" && kill "-$signal" "$(<"$name.pid")"
		for _ in {1..150}; do
			running "$name" || break
			sleep 0.2
		done
		running "$name" && kill -KILL "$(<"$name.pid")"
		rm -f "$name.pid"
	done
}

"$1" >&2
if [[ $1 == start ]]; then
	cat <<-EXPORTS
		export SWITCHBOARD_TEST_POSTGRES='postgres://postgres:$password@127.0.0.1:$postgres_port/postgres?sslmode=disable'
		export SWITCHBOARD_TEST_PGBOUNCER='postgres://postgres:$password@127.0.0.1:$pgbouncer_port/postgres?sslmode=disable'
		export SWITCHBOARD_TEST_OLD_POSTGRES='postgres://postgres:$password@127.0.0.1:$old_postgres_port/postgres?sslmode=disable'
		export SWITCHBOARD_TEST_MYSQL='mysql://admin:$password@127.0.0.1:$mysql_port/mysql'
		export SWITCHBOARD_TEST_MARIADB='mysql://admin:$password@127.0.0.1:$mariadb_port/mysql'
		export SWITCHBOARD_TEST_CLICKHOUSE='clickhouse://default:$password@127.0.0.1:$clickhouse_port/default'
		export SWITCHBOARD_TEST_CHDB='clickhouse://default@127.0.0.1:$chdb_port/default'
	EXPORTS
fi
