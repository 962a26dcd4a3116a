/** The MBeans that replicate clustered stores. */
@NullMarked
package io.trunkline.replication;

import org.jspecify.annotations.NullMarked;
