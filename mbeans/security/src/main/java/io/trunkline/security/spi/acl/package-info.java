/** Access lists: which users, from which hosts, have which rights on a store or a folder. */
@NullMarked
package io.trunkline.security.spi.acl;

import org.jspecify.annotations.NullMarked;
