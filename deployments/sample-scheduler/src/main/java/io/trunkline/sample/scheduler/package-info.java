/** A periodic job that runs on one node. */
@NullMarked
package io.trunkline.sample.scheduler;

import org.jspecify.annotations.NullMarked;
