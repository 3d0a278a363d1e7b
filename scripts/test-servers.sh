#!/usr/bin/env bash
# Starts or stops the database servers that the tests use, on 127.0.0.1 and with
# their data in DIR. Run it as root on Debian, with micromamba and Python; it
# installs what is missing. "start" prints the variables that the tests read:
#
#   eval "$(scripts/test-servers.sh start /tmp/servers)"
#   eval "$(scripts/test-servers.sh start /tmp/servers trino bigquery)" # only these
#
#   POSTGRES      PostgreSQL 18, from conda-forge
#   PGBOUNCER     PgBouncer in session mode, in front of it
#   OLD_POSTGRES  Debian's PostgreSQL, with pg_cron
#   MYSQL         Oracle's MySQL 8.4, from conda-forge
#   MARIADB       Debian's MariaDB
#   CLICKHOUSE    Debian's ClickHouse
#   CHDB          a current ClickHouse engine, behind chdb_server.py
#   TRINO         Trino, from conda-forge, with the catalogs memory and tpch
#   BIGQUERY      bqemulator, which emulates BigQuery on DuckDB
#   SNOWFLAKE     fakesnow, which emulates Snowflake on DuckDB
#
# NAME_PORT chooses another port for one of them. They run as nobody, who must be
# able to reach DIR. Their passwords are public: keep no real data in them.
set -euo pipefail

fail() {
	echo "test-servers: $*" >&2
	exit 1
}

if [[ $# -lt 2 || ! $1 =~ ^(start|stop)$ ]]; then
	echo "usage: $0 start|stop DIR [SERVER...]" >&2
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
trino_port=${TRINO_PORT:-19040}
bigquery_port=${BIGQUERY_PORT:-19050}
snowflake_port=${SNOWFLAKE_PORT:-19060}
scripts=$(dirname "$(realpath "$0")")
programs=/var/cache/switchboard-test-servers # outside root's home, which nobody cannot enter
password=switchboard-test
PATH=$PATH:/usr/sbin
as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

declare -A urls=(
	[postgres]="postgres://postgres:$password@127.0.0.1:$postgres_port/postgres?sslmode=disable"
	[pgbouncer]="postgres://postgres:$password@127.0.0.1:$pgbouncer_port/postgres?sslmode=disable"
	[old_postgres]="postgres://postgres:$password@127.0.0.1:$old_postgres_port/postgres?sslmode=disable"
	[mysql]="mysql://admin:$password@127.0.0.1:$mysql_port/mysql"
	[mariadb]="mysql://admin:$password@127.0.0.1:$mariadb_port/mysql"
	[clickhouse]="clickhouse://default:$password@127.0.0.1:$clickhouse_port/default"
	[chdb]="clickhouse://default@127.0.0.1:$chdb_port/default"
	[trino]="trino://admin@127.0.0.1:$trino_port/memory/default?tls=false"
	[bigquery]="bigquery://test/main?endpoint=http://127.0.0.1:$bigquery_port"
	[snowflake]="snowflake://admin:$password@test/main/public?endpoint=http://127.0.0.1:$snowflake_port"
)
servers=("${@:3}")
((${#servers[@]})) || servers=(pgbouncer postgres old_postgres mysql mariadb clickhouse chdb trino bigquery snowflake)
for name in "${servers[@]}"; do
	[[ -v urls[$name] ]] || fail "there is no server $name; choose among ${!urls[*]}"
done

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

# from_pypi PROGRAM-VERSION REQUIREMENT...: the emulators need different versions of DuckDB.
from_pypi() {
	local prefix=$programs/$1
	[[ -f $prefix/installed ]] && return
	from_conda python=3.13 python
	"$programs/python-3.13/bin/python" -m venv --clear "$prefix"
	"$prefix/bin/pip" install --quiet "${@:2}"
	touch "$prefix/installed"
}

from_debian() {
	local package
	for package in "$@"; do
		dpkg -s "$package" &>/dev/null || apt_get install "$package"
	done
}

debian_postgres() { compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1 | cut -d / -f 5; }

install_missing() {
	case $1 in
	postgres) from_conda postgresql=18 postgres ;;
	pgbouncer)
		from_debian libevent-2.1-7 libc-ares2
		unpack pgbouncer
		;;
	old_postgres)
		[[ -n $(debian_postgres) ]] || apt_get install postgresql
		from_debian "postgresql-$(debian_postgres)-cron"
		;;
	mysql) from_conda mysql-server=8.4 mysqld ;;
	mariadb) from_debian mariadb-server-core mariadb-client-core ;;
	clickhouse)
		from_debian clickhouse-common
		unpack clickhouse-server
		;;
	chdb)
		from_conda python=3.13 python
		"$programs/python-3.13/bin/python" -m pip install --quiet --root-user-action ignore chdb-core==26.11.1
		;;
	trino) from_conda trino-server=434 java ;;
	bigquery) from_pypi bqemulator-1.4.0 bqemulator==1.4.0 numpy duckdb==1.5.5 duckdb-extension-spatial==1.5.5 ;;
	snowflake) from_pypi fakesnow-0.12.1 'fakesnow[server]==0.12.1' snowflake-connector-python==4.8.1 ;;
	esac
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
	for _ in {1..1500}; do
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

# Trino takes anyone's word for who they are. The account "admin" may write, and any other may only read.
launch_trino() {
	local prefix=$programs/trino-server-434
	mkdir -p trino/etc/catalog trino/plugin
	ln -sf "$prefix"/opt/trino-server/plugin/{memory,tpch} trino/plugin/
	echo connector.name=memory >trino/etc/catalog/memory.properties
	echo connector.name=tpch >trino/etc/catalog/tpch.properties
	echo '{"catalogs": [{"user": "admin", "allow": "all"}, {"allow": "read-only"}]}' >trino/etc/rules.json
	printf '%s\n' access-control.name=file security.config-file=etc/rules.json >trino/etc/access-control.properties
	cat >trino/etc/config.properties <<-PROPERTIES
		node.environment=test
		node.bind-ip=127.0.0.1
		node.internal-address=127.0.0.1
		http-server.http.port=$trino_port
		http-server.log.enabled=false
		discovery.uri=http://127.0.0.1:$trino_port
		web-ui.enabled=false
		task.concurrency=1
		query.min-expire-age=30s
	PROPERTIES
	running trino || launch trino "$trino_port" env -C "$dir/trino" "$prefix/bin/java" -Xmx2G -XX:TieredStopAtLevel=1 \
		-XX:ReservedCodeCacheSize=256M -Djdk.attach.allowAttachSelf=true -Dfile.encoding=UTF-8 \
		-Dconfig="$dir/trino/etc/config.properties" -cp "$prefix/opt/trino-server/lib/*" io.trino.server.TrinoServer
}

# It would download DuckDB's spatial extension if that were not in its home.
launch_bigquery() {
	local prefix=$programs/bqemulator-1.4.0 extensions
	extensions=bigquery/.duckdb/extensions/v1.5.5/$("$prefix/bin/python" -c 'import duckdb; print(duckdb.sql("PRAGMA platform").fetchone()[0])')
	mkdir -p "$extensions"
	ln -sf "$prefix"/lib/*/site-packages/duckdb_extension_spatial/extensions/v1.5.5/spatial.duckdb_extension "$extensions/"
	running bigquery || launch bigquery "$bigquery_port" env HOME="$dir/bigquery" BQEMU_ENABLE_FORMAT_EXTENSIONS=false \
		BQEMU_LOG_LEVEL=warning "$prefix/bin/bqemulator" start --data-dir "$dir/bigquery/data" --ephemeral \
		--rest-port "$bigquery_port" --grpc-port 0
}

launch_snowflake() {
	running snowflake || launch snowflake "$snowflake_port" env HOME="$dir/snowflake" "$programs/fakesnow-0.12.1/bin/fakesnow" \
		--server --port "$snowflake_port" --db_path "$dir/snowflake"
}

start() {
	umask 022
	mkdir -p "$dir" "$programs"
	cd "$dir"
	mkdir -p "${servers[@]}"
	chmod a+x .
	chown nobody:nogroup "${servers[@]}"
	"${as_nobody[@]}" test -w "$dir/${servers[0]}" || fail "the user nobody cannot reach $dir; choose a folder under /tmp"
	for name in "${servers[@]}"; do
		install_missing "$name"
	done
	for name in "${servers[@]}"; do # the warehouses are slow to start, and do so beside the others
		case $name in trino | bigquery | snowflake) "launch_$name" ;; esac
	done
	for name in "${servers[@]}"; do
		case $name in
		postgres) start_postgres postgres "$postgres_port" "$programs/postgresql-18/bin" -c shared_preload_libraries=pg_stat_statements ;;
		old_postgres)
			start_postgres old_postgres "$old_postgres_port" "/usr/lib/postgresql/$(debian_postgres)/bin" \
				-c shared_preload_libraries=pg_cron -c cron.database_name=postgres
			;;
		mysql) start_mysql mysql "$mysql_port" ;;
		mariadb) start_mysql mariadb "$mariadb_port" ;;
		trino) await trino grep -q 'SERVER STARTED' trino.log ;;
		bigquery) await bigquery listening "$bigquery_port" ;;
		snowflake) await snowflake listening "$snowflake_port" ;;
		*) "start_$name" ;;
		esac
	done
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
	for name in "${servers[@]}"; do
		echo "export SWITCHBOARD_TEST_${name^^}='${urls[$name]}'"
	done
fi
