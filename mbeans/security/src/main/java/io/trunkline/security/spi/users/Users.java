package io.trunkline.security.spi.users;

import java.util.Optional;

/** The users who can log in now. No method blocks. */
public interface Users {
    boolean hasUsers();

    Optional<User> user(String name);
}
