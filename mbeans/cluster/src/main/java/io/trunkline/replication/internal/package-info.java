/** The group of voters on Apache Ratis. Not for applications. */
@NullMarked
package io.trunkline.replication.internal;

import org.jspecify.annotations.NullMarked;
