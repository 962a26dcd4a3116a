package io.trunkline.management.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;

/** The one account that management knows. */
public final class AdminAccount {
    public static final String USER = "admin";

    private final byte[] password;

    public AdminAccount(String password) {
        this.password = password.getBytes(UTF_8);
    }

    boolean admits(String user, String offered) {
        // isEqual takes a time that depends only on its first argument's length.
        return MessageDigest.isEqual(offered.getBytes(UTF_8), password) && USER.equals(user);
    }
}
