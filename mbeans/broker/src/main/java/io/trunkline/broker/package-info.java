/** The broker as MBeans, and its channels and queues for applications on the same node. */
@NullMarked
package io.trunkline.broker;

import org.jspecify.annotations.NullMarked;
