/** The commands that create, show, change and delete channels and queues. */
@NullMarked
package io.trunkline.cli.internal.store;

import org.jspecify.annotations.NullMarked;
