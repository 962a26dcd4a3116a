package io.trunkline.management.spi.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;

/** The accounts that management knows: admin, and one that may only read. */
public final class AdminAccount {
    public static final String USER = "admin";
    public static final String MONITOR = "monitor";

    private final Map<String, String> passwords;

    /** Without a password, nobody can log in as monitor. */
    public AdminAccount(String password, Optional<String> monitorPassword) {
        passwords = monitorPassword
                .map(monitor -> Map.of(USER, password, MONITOR, monitor))
                .orElse(Map.of(USER, password));
    }

    public boolean admits(String user, String offered) {
        String password = passwords.get(user);
        // isEqual takes a time that depends only on its first argument's length.
        return password != null && MessageDigest.isEqual(offered.getBytes(UTF_8), password.getBytes(UTF_8));
    }
}
