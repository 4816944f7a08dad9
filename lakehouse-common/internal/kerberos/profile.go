package kerberos

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

const maxIncludeDepth = 8

var (
	directive    = regexp.MustCompile(`^(include|includedir|module)\s+([^=\s].*)$`)
	includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
	lineComment  = regexp.MustCompile(`(^|\s)[#;].*`)
)

// profile is krb5.conf: the values of each relation, by section, subsections and name joined with slashes.
// gokrb5's parser ignores includes, and fails on files that distributions ship.
type profile map[string][]string

func (p profile) read(path string, depth int) error {
	if depth > maxIncludeDepth {
		return fault.New(fault.Misconfigured, "remove the include that leads back to it", "%s includes itself", path)
	}
	text, err := settings.ReadText(path)
	if err != nil {
		return fault.New(fault.Misconfigured, "set kerberos.krb5-conf to a krb5.conf that lakehouse can read", "cannot read Kerberos's settings: %w", err)
	}
	var within []string
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(lineComment.ReplaceAllString(line, ""))
		name, value, isRelation := strings.Cut(line, "=")
		name, value = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(name), "*")), strings.TrimSpace(value)
		switch parts := directive.FindStringSubmatch(line); {
		case parts != nil:
			if err := p.include(parts[1], parts[2], path, depth); err != nil {
				return err
			}
		case strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") && len(within) <= 1:
			within = []string{strings.TrimSpace(name[1 : len(name)-1])}
		case line == "", line == "{", len(within) == 0: // MIT takes all before the first section for comments.
		case name == "}" && len(within) > 1:
			within = within[:len(within)-1]
		case isRelation && (value == "{" || value == "" && within[0] == "realms" && len(within) == 1):
			within = append(within, name)
		case isRelation:
			key := strings.Join(within, "/") + "/" + name
			p[key] = append(p[key], strings.Trim(value, `"`))
		default:
			// The line is not quoted, as the setting may name any file.
			return fault.New(fault.Misconfigured, "write [section] or name = value there, and close each { with a } on a line of its own",
				"line %d of %s is not in the form of krb5.conf", i+1, path)
		}
	}
	return nil
}

func (p profile) include(kind, target, from string, depth int) error {
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(from), target)
	}
	if kind == "include" {
		return p.read(target, depth+1)
	}
	// A file copied from a cluster names folders that this machine may lack.
	entries, _ := os.ReadDir(target)
	for _, entry := range entries {
		if kind == "includedir" && !entry.IsDir() && includedName.MatchString(entry.Name()) {
			if err := p.read(filepath.Join(target, entry.Name()), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p profile) first(key string) string {
	if len(p[key]) == 0 {
		return ""
	}
	return p[key][0]
}

func (p profile) config() *config.Config {
	c := config.New()
	c.LibDefaults.DefaultRealm = p.first("libdefaults/default_realm")
	// Only for realms that list no KDC.
	c.LibDefaults.DNSLookupKDC = !slices.Contains([]string{"false", "no", "n", "off", "0", "nil"}, strings.ToLower(p.first("libdefaults/dns_lookup_kdc")))
	// TCP only: every KDC must offer it, and gokrb5 cuts long UDP replies short.
	c.LibDefaults.UDPPreferenceLimit = 1
	c.LibDefaults.DefaultTGSEnctypeIDs = sessionKeyTypes()
	for key, values := range p {
		switch parts := strings.Split(key, "/"); {
		case len(parts) == 2 && parts[0] == "domain_realm":
			c.DomainRealm[strings.ToLower(parts[1])] = values[0]
		case len(parts) == 3 && parts[0] == "realms" && parts[2] == "kdc":
			realm := config.Realm{Realm: parts[1]}
			for _, address := range strings.Fields(strings.Join(values, " ")) {
				realm.KDC = append(realm.KDC, kdcAddress(address))
			}
			c.Realms = append(c.Realms, realm)
		}
	}
	return c
}

func kdcAddress(written string) string {
	written = strings.TrimPrefix(strings.TrimPrefix(written, "tcp/"), "udp/")
	if _, _, err := net.SplitHostPort(written); err == nil {
		return written
	}
	return net.JoinHostPort(strings.Trim(written, "[]"), "88")
}
