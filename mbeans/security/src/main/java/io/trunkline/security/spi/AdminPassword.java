package io.trunkline.security.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;

/** A node's management password. It is no attribute of the broker, since an attribute can be read. */
public final class AdminPassword {
    /** Nobody can log in as admin. */
    public static final AdminPassword NONE = new AdminPassword("");

    private final byte[] password;

    public AdminPassword(String text) {
        password = text.getBytes(UTF_8);
    }

    public boolean is(String offered) {
        // isEqual takes a time that depends only on its first argument's length.
        return !offered.isEmpty() && MessageDigest.isEqual(offered.getBytes(UTF_8), password);
    }
}
