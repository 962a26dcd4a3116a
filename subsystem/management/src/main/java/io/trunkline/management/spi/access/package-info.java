/** The one way from JMX and HTTP to the MBean server, which checks passwords and rights. */
@NullMarked
package io.trunkline.management.spi.access;

import org.jspecify.annotations.NullMarked;
