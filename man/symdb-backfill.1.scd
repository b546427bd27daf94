symdb-backfill(1)

# NAME

symdb-backfill - index an archive of packages on several hosts

# SYNOPSIS

*symdb-backfill* [*--db* _DIR_] [*--hosts* _LIST_] [*--batch* _N_] _PATH_...

# DESCRIPTION

Spreads the packages under each _PATH_ over hosts, runs *symdb add* on each batch,
and merges the results into one database. Every host needs *symdb*(1), GNU
*parallel*(1), ssh without a password, and the packages under the same paths. Each batch is merged
as soon as it is back, and waits in *TMPDIR* until then.

# OPTIONS

*--db* _DIR_
	The database to fill. The default is that of *symdb*.

*--hosts* _LIST_
	Hosts as for *parallel --sshlogin*, separated by commas. A colon stands for
	this machine, and is the default.

*--batch* _N_
	Packages for each job. The default is 200.

*-h*, *--help*
	Show a summary of this page.

# EXIT STATUS

0 when done, 1 if some package or job failed, 2 if it could not run.

# SEE ALSO

*symdb*(1), *parallel*(1)
