package kerberos

import (
	"cmp"
	"strings"

	"hiveport/internal/fault"
)

// causes say what the words of the library or of a server most likely mean.
var causes = []struct {
	words, cause string
	kind         fault.Kind
}{
	{"KDC_ERR_S_PRINCIPAL_UNKNOWN", "the KDC does not know that service: use the host's full name, and check " +
		"dfs.namenode.kerberos.principal or hive.metastore.kerberos.principal", fault.Other},
	{"KDC_ERR_C_PRINCIPAL_UNKNOWN", "the KDC does not know this principal: check --principal and its realm", fault.Other},
	{"KDC_ERR_CLIENT_REVOKED", "the account is locked or disabled", fault.Other},
	{"KDC_ERR_KEY_EXPIRED", "the account's password has expired", fault.Other},
	{"KDC_ERR_PREAUTH_FAILED", "the keytab is out of date: export it again", fault.Other},
	{"Decrypting_Error", "the keytab is out of date: export it again", fault.Other},
	{"skew", "this machine's clock differs from the cluster's", fault.Other},
	{"KRB_AP_ERR_TKT_EXPIRED", "the ticket has expired: run kinit, or give --keytab", fault.Temporary},
	{"no KDCs defined", "krb5.conf names no KDC for the realm", fault.Other},
	{"i/o timeout", "the KDC has been silent for 5s: check the realm's entry in krb5.conf", fault.Temporary}, // as hadoop.IsSilence expects
	{"Networking_Error", "the KDC cannot be reached: check the realm's entry in krb5.conf", fault.Temporary},
	{"unexpected sequence number", "the NameNode did not accept the ticket: check dfs.namenode.kerberos.principal, " +
		"this machine's clock, and that the user may use HDFS", fault.Other},
	{"FATAL_UNAUTHORIZED", "the NameNode did not accept the ticket: check dfs.namenode.kerberos.principal, and this machine's clock", fault.Other},
	{"GSS initiate failed", "the service did not accept the ticket: check its principal, and this machine's clock", fault.Other},
}

// Explain turns a failure to prove the user's identity to a service into an error that says who tried, and what to check.
func (l *Login) Explain(err error, service string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.explain(err, service)
}

func (l *Login) explain(err error, service string) error {
	who := cmp.Or(l.Principal, "the user")
	if l.granted != nil {
		who = nameOf(l.granted)
	}
	if service != "" {
		who += " to " + service
	}
	for _, known := range causes {
		if err != nil && strings.Contains(err.Error(), known.words) {
			return known.kind.Errorf("cannot authenticate %s with Kerberos: %s\n%v", who, known.cause, err)
		}
	}
	return fault.Other.Errorf("cannot authenticate %s with Kerberos: %v", who, err)
}
