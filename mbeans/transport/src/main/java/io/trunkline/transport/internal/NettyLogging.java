package io.trunkline.transport.internal;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import java.util.stream.Stream;

/**
 * Netty looks for a logging library by failing to link against each, which a module loader reports with a stack
 * trace. Where Netty has a loader of its own and sees no such library, this gives it the answer it would reach.
 */
public final class NettyLogging {
    private NettyLogging() {}

    public static void skipFutileSearch() {
        ClassLoader netty = InternalLoggerFactory.class.getClassLoader();
        if (netty != null
                && !netty.equals(NettyLogging.class.getClassLoader())
                && Stream.of("org/slf4j", "org/apache/logging/log4j", "org/apache/log4j")
                        .allMatch(library -> netty.getResource(library + "/Logger.class") == null)) {
            InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        }
    }
}
