/** The metrics for Prometheus. */
@NullMarked
package io.trunkline.management.internal.metrics;

import org.jspecify.annotations.NullMarked;
