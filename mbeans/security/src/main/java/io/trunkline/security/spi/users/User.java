package io.trunkline.security.spi.users;

/**
 * Someone who can log in.
 *
 * @param id its entry in the journal
 */
public record User(long id, String name, PasswordHash password) {}
