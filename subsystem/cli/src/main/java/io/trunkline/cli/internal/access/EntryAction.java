package io.trunkline.cli.internal.access;

import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code acl grant} and {@code acl revoke}, which take the user, host and rights as arguments or as options. */
public abstract class EntryAction extends ListAction {
    /** Checked text. The host is empty if none is given. */
    public record Entry(String user, String host, String rights) {
        String who() {
            return "'" + user + "'" + (host.isEmpty() ? "" : " at " + host);
        }
    }

    /** Only an address counts as a host there, since a user's name may be a mail address. */
    private static final Pattern AT_HOST = Pattern.compile("(.+)@(\\*|[0-9.]+[0-9.*/]*|.*:.*)");

    @Parameters(
            index = "1..*",
            paramLabel = "USER RIGHT",
            description = "USER is a user's name, anonymous, or '*' for everyone who has logged in. Each RIGHT is"
                    + " publish, subscribe, peek, purge, manage or all.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--user", paramLabel = "USER", description = "Another way to give USER.")
    private @Nullable String user;

    @Option(
            names = {"--rights", "--right"},
            paramLabel = "RIGHT,...",
            description = "Another way to give the rights.")
    private List<String> rights = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "The IPv4 or IPv6 address that the user connects from, or a range like 10.1.0.0/16 or"
                    + " 10.1.* (default: any). Host names are not looked up. You can also write USER@HOST.")
    private String host = "";

    private final String rightsIfNone;

    EntryAction(String rightsIfNone) {
        this.rightsIfNone = rightsIfNone;
    }

    @Override
    public final void checkUsage() {
        super.checkUsage();
        entry();
    }

    public final Entry entry() {
        List<String> rest = new ArrayList<>(words);
        if (user == null && rest.isEmpty()) {
            throw new IllegalArgumentException("name the user after the store or folder, and then the rights");
        }
        String who = user == null ? rest.remove(0) : user;
        rest.addAll(rights);
        String what = rest.isEmpty() ? rightsIfNone : String.join(",", rest);
        Matcher at = AT_HOST.matcher(who);
        boolean split = host.isEmpty() && at.matches();
        String where = split ? at.group(2) : host;
        return new Entry(
                split ? at.group(1) : who,
                where.isEmpty() ? "" : HostRange.parse(where).toString(),
                String.join(",", AccessText.words(AccessText.rights(what))));
    }
}
