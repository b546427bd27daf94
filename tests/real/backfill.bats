#!/usr/bin/env bats
# symdb-backfill through a real sshd, which the tests start for themselves on loopback with keys of their own.

load ../cli/helpers
load ../cli/database

# The server is unpacked and not installed, which would start it for the whole machine.
setup_file() {
	local package libraries
	build_parts && cd "$BATS_FILE_TMPDIR" || return
	mapfile -t libraries < <(apt-cache depends openssh-server | sed -En 's/^ *Depends: (libwrap.*|libwtmpdb.*)/\1/p')
	apt-get -qq download openssh-server "${libraries[@]}" || return
	for package in *.deb; do
		dpkg-deb --extract "$package" server || return
	done
	export SERVER_ROOT=$PWD/server
}

free_port() {
	python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# Sets HOST. The server's `symdb` notes each job, and holds the last one back until the first has been merged.
start_server() {
	local port attempt
	port=$(free_port)
	mkdir bin
	cat >bin/symdb <<-END
		#!/bin/sh
		echo "\$SSH_CONNECTION" >>'$PWD/jobs'
		case \$* in *late.deb*) timeout 60 sh -c 'until ls "$SYMQ_DB"/objects/*/*; do sleep 0.1; done' >/dev/null 2>&1 || exit ;; esac
		exec '$(type -P symdb)' "\$@"
	END
	chmod +x bin/symdb
	ssh-keygen -q -t ed25519 -N '' -f host_key
	ssh-keygen -q -t ed25519 -N '' -f user_key
	echo "[127.0.0.1]:$port $(<host_key.pub)" >known_hosts
	printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $PWD/host_key" "AuthorizedKeysFile $PWD/user_key.pub" \
		'AuthenticationMethods publickey' 'StrictModes no' 'UsePAM no' 'PidFile none' \
		"SetEnv PATH=$PWD/bin:/usr/bin:/bin" >sshd_config
	printf '%s\n' 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/user_key" 'IdentitiesOnly yes' 'IdentityAgent none' \
		"UserKnownHostsFile $PWD/known_hosts" 'BatchMode yes' >ssh_config
	# Newer servers are several programs.
	if [[ -e $SERVER_ROOT/usr/lib/openssh/sshd-session ]]; then
		printf '%s\n' "SshdSessionPath $SERVER_ROOT/usr/lib/openssh/sshd-session" \
			"SshdAuthPath $SERVER_ROOT/usr/lib/openssh/sshd-auth" >>sshd_config
	fi
	# As root, sshd needs the user and the folder that its installation would make.
	printf '%s\n' "$(id -un):*:$(id -u):$(id -g)::$PWD:/bin/sh" 'sshd:*:65534:65534::/run/sshd:/bin/false' >passwd
	((EUID)) || mkdir -p /run/sshd
	LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=$PWD/passwd NSS_WRAPPER_GROUP=/etc/group \
		LD_LIBRARY_PATH=$SERVER_ROOT/usr/lib/$(cc -print-multiarch) \
		"$SERVER_ROOT/usr/sbin/sshd" -D -e -f "$PWD/sshd_config" 2>sshd.log 3>&- &
	SERVER=$!
	HOST="ssh -F $PWD/ssh_config worker"
	for attempt in {1..50}; do
		$HOST true 2>/dev/null && return
		sleep 0.1
	done
	fail "sshd did not answer in $attempt attempts" "$(<sshd.log)"
}

setup() {
	isolate
	make_split_library runtime debug a
	make_kernel_tree runtime one
	make_library other/b.so b
	make_deb runtime mirror/a.deb a 1
	make_deb debug "mirror/a's dbg.deb" a-dbg 1
	make_deb other mirror/late.deb b 1
	start_server
}

teardown() {
	[[ -z ${SERVER-} ]] || kill "$SERVER"
	assert_no_problems
}

@test "batches run over ssh, are merged as they arrive, and give what one run gives" {
	symdb --db whole add mirror
	HOME=$PWD run -0 "$REPO/ops/symdb-backfill" --hosts "$HOST" --batch 1 --db "$SYMQ_DB" mirror
	assert_equal "$(grep -c '^127.0.0.1 ' jobs)" 3
	assert_same_indexes "$SYMQ_DB" whole
	assert_modules one-kernel one-module
	assert_add '0 0 4 0 0' mirror
}

@test "a batch that its host cannot do is reported, and the others are kept" {
	sed -i '2i case $* in *dbg.deb*) echo out of order >&2; exit 2 ;; esac' bin/symdb
	HOME=$PWD run -1 "$REPO/ops/symdb-backfill" --hosts "$HOST" --batch 1 --db "$SYMQ_DB" mirror
	assert_matches "$output" 'out of order'
	assert_lines b
	assert_add '0 1 3 0 0' mirror
	assert_lines a
}
