package io.trunkline.security.spi.acl;

import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads names and rights as users write them. A mistake is an {@link IllegalArgumentException}. */
public final class AccessText {
    public static final String ROOT = "/";
    /** As a user, all who have logged in; as a host, any. */
    public static final String ANY = "*";

    public static final int LONGEST_PASSWORD = 1024;
    public static final int LONGEST_USER = 128;
    private static final int LONGEST_LIST_NAME = 512;
    private static final Set<String> BUILT_IN = Set.of(Caller.ANONYMOUS, Caller.ADMIN, Caller.NODE);
    private static final Pattern NOT_IN_USER = Pattern.compile("[,*\\p{Z}\\p{Cc}\\p{Cf}\\p{Cs}]");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    private AccessText() {}

    /** The name, if a user can be given it. */
    public static String newUser(String name) {
        if (name.isEmpty() || name.length() > LONGEST_USER) {
            throw new IllegalArgumentException(
                    "a user's name has " + name.length() + " characters, and must have 1 to " + LONGEST_USER);
        }
        if (NOT_IN_USER.matcher(name).find()) {
            throw new IllegalArgumentException(
                    "user name " + quoted(name) + " has a comma, a '*', a space or an invisible character; remove it");
        }
        if (BUILT_IN.contains(name.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(
                    "'" + name + "' is built in, as anonymous, admin and node are; choose another name");
        }
        return name;
    }

    public static String newPassword(String password) {
        if (password.isEmpty() || password.length() > LONGEST_PASSWORD) {
            throw new IllegalArgumentException("the password is " + (password.isEmpty() ? "empty" : "too long")
                    + "; give one of 1 to " + LONGEST_PASSWORD + " characters");
        }
        if (CONTROL.matcher(password).find()) {
            throw new IllegalArgumentException("the password has a control character; remove it");
        }
        return password;
    }

    /** A list covers its name and all below it, so the usual ways to write a folder all mean the plain name. */
    public static String listName(String text) {
        if (text.isBlank() || text.length() > LONGEST_LIST_NAME) {
            throw new IllegalArgumentException("a list needs the name of a store or folder, of up to "
                    + LONGEST_LIST_NAME + " characters, or / for all");
        }
        String name = text.replaceFirst("(^|/)\\*{0,2}\\z", "");
        if (name.isEmpty()) {
            return ROOT;
        }
        name = name.startsWith("/") ? name.substring(1) : name;
        if (CONTROL.matcher(name).find() || name.contains("?")) {
            throw new IllegalArgumentException(quoted(text) + " has a '?' or a control character; give the plain name");
        }
        if (name.contains("*")) {
            throw new IllegalArgumentException(
                    "'" + text + "' has a '*', but lists take no patterns; name a store, or the folder that holds it");
        }
        if (Arrays.stream(name.split("/", -1)).anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("'" + text + "' has an empty part; write it like 'folder/name'");
        }
        return name;
    }

    /** At least one, with commas or spaces between them. */
    public static Set<Right> rights(String text) {
        Set<Right> rights = EnumSet.noneOf(Right.class);
        List<String> known = words(EnumSet.allOf(Right.class));
        String choice = "; choose from " + String.join(", ", known) + ", or write all";
        for (String word : text.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)) {
            if (word.equals("all") || word.equals(ANY)) {
                rights.addAll(EnumSet.allOf(Right.class));
            } else if (known.contains(word)) {
                rights.add(Right.valueOf(word.toUpperCase(Locale.ROOT)));
            } else if (!word.isEmpty()) {
                throw new IllegalArgumentException(quoted(word) + " is not a right" + choice);
            }
        }
        if (rights.isEmpty()) {
            throw new IllegalArgumentException("no right is given" + choice);
        }
        return rights;
    }

    public static List<String> words(Set<Right> rights) {
        return rights.stream()
                .sorted()
                .map(it -> it.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** For text that has not been checked, and may reach a log. */
    public static String quoted(String text) {
        String shown = text.length() > LONGEST_LIST_NAME ? text.substring(0, LONGEST_LIST_NAME) + "..." : text;
        return "'" + CONTROL.matcher(shown).replaceAll("?") + "'";
    }
}
