/** The journal's calls to the disk, its lock, its reserve of space, and the disk's health. */
@NullMarked
package io.trunkline.journal.internal.disk;

import org.jspecify.annotations.NullMarked;
