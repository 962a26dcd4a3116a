/** The commands for a node's stored data: backups, the journal and saved states. */
@NullMarked
package io.trunkline.cli.internal.data;

import org.jspecify.annotations.NullMarked;
