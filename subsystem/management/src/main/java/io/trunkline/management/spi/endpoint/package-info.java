/** The two management ports: HTTP and JMX. */
@NullMarked
package io.trunkline.management.spi.endpoint;

import org.jspecify.annotations.NullMarked;
