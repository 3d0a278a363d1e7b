#!/usr/bin/env bash
# Starts or stops the PostgreSQL, MariaDB and ClickHouse servers that the tests
# use, on 127.0.0.1 and with their data in DIR. Run it as root on Debian; it
# installs what is missing. "start" prints the variables that the tests read:
#
#   eval "$(scripts/test-servers.sh start /tmp/servers)"
#
# The servers run as nobody, who must be able to reach DIR. POSTGRES_PORT,
# MYSQL_PORT and CLICKHOUSE_PORT choose other ports. Their passwords are public:
# keep no real data in them.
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
mysql_port=${MYSQL_PORT:-13306}
clickhouse_port=${CLICKHOUSE_PORT:-19000}
password=switchboard-test
PATH=$PATH:/usr/sbin
as_nobody=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

install_missing() {
	local missing=()
	compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
	command -v mariadbd >/dev/null || missing+=(mariadb-server-core)
	command -v mariadb >/dev/null || missing+=(mariadb-client-core)
	dpkg -s clickhouse-common &>/dev/null || missing+=(clickhouse-common)
	if ((${#missing[@]})); then
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
	fi
	# Unpacked, not installed: the package would start a service of its own.
	if [[ ! -x clickhouse/package/usr/sbin/clickhouse-server ]]; then
		apt-get download -qq clickhouse-server || { apt-get update -qq && apt-get download -qq clickhouse-server; }
		dpkg -x clickhouse-server_*.deb clickhouse/package
		rm clickhouse-server_*.deb
	fi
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

start_postgres() {
	local bin
	bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	if [[ ! -d postgres/data ]]; then
		echo "$password" >postgres/password
		"${as_nobody[@]}" "$bin/initdb" -D postgres/data -U postgres -A scram-sha-256 --pwfile postgres/password \
			-E UTF8 --locale C.UTF-8 --no-sync >/dev/null
	fi
	running postgres || launch postgres "$postgres_port" "$bin/postgres" -D "$dir/postgres/data" -h 127.0.0.1 -p "$postgres_port" \
		-k '' -c shared_buffers=32MB -c max_connections=300 -c fsync=off
	await postgres "$bin/pg_isready" -h 127.0.0.1 -p "$postgres_port"
}

start_mysql() {
	local options=(--no-defaults --datadir="$dir/mysql/data" --innodb-buffer-pool-size=16M --innodb-log-file-size=8M
		--key-buffer-size=1M --aria-pagecache-buffer-size=4M --innodb-flush-log-at-trx-commit=0 --skip-name-resolve)
	if [[ ! -d mysql/data ]]; then
		"${as_nobody[@]}" mariadb-install-db "${options[@]}" --skip-test-db >/dev/null
	fi
	cat >mysql/init.sql <<-SQL
		CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '$password';
		GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;
	SQL
	running mysql || launch mysql "$mysql_port" mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$mysql_port" \
		--socket=mysql.sock --init-file="$dir/mysql/init.sql" --character-set-server=utf8mb4
	await mysql mariadb --no-defaults -h 127.0.0.1 -P "$mysql_port" -u admin -p"$password" -e 'SELECT 1'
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
	running clickhouse || launch clickhouse "$clickhouse_port" clickhouse/package/usr/sbin/clickhouse-server --config-file="$dir/clickhouse/config.xml"
	await clickhouse listening "$clickhouse_port"
}

start() {
	umask 022
	mkdir -p "$dir"/{postgres,mysql,clickhouse}
	cd "$dir"
	chmod a+x .
	chown nobody:nogroup postgres mysql clickhouse
	"${as_nobody[@]}" test -w "$dir/postgres" || fail "the user nobody cannot reach $dir; choose a folder under /tmp"
	install_missing
	start_postgres
	start_mysql
	start_clickhouse
}

stop() {
	cd "$dir" 2>/dev/null || return 0
	for name in postgres mysql clickhouse; do
		local signal=TERM
		[[ $name == postgres ]] && signal=INT # TERM would wait for its clients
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
	echo "export SWITCHBOARD_TEST_POSTGRES='postgres://postgres:$password@127.0.0.1:$postgres_port/postgres?sslmode=disable'" \
		"SWITCHBOARD_TEST_MYSQL='mysql://admin:$password@127.0.0.1:$mysql_port/mysql'" \
		"SWITCHBOARD_TEST_CLICKHOUSE='clickhouse://default:$password@127.0.0.1:$clickhouse_port/default'"
fi
