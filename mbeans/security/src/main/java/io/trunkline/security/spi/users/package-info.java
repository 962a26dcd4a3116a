/** Users, the hashes of their passwords, and the checking and throttling of logins. */
@NullMarked
package io.trunkline.security.spi.users;

import org.jspecify.annotations.NullMarked;
