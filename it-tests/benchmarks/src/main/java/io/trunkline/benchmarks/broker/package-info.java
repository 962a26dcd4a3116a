/** The broker beside Artemis: a driver with its own AMQP client, and the broker processes that it starts. */
@NullMarked
package io.trunkline.benchmarks.broker;

import org.jspecify.annotations.NullMarked;
