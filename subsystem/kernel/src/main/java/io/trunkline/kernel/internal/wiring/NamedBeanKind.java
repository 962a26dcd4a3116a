package io.trunkline.kernel.internal.wiring;

import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import jakarta.inject.Named;
import javax.management.ObjectName;

/** Another MBean, by its ObjectName. */
final class NamedBeanKind implements ResourceKind {
    @Override
    public Class<Named> qualifier() {
        return Named.class;
    }

    @Override
    public String usage() {
        return "@Named(\"domain:key=value\") for another MBean";
    }

    @Override
    public Binding bind(InjectionPoint point) {
        ObjectName name = ObjectNameParser.parse(
                point.qualifier(Named.class).orElseThrow().value());
        Class<?> type = point.type();
        return new Binding(name, context -> OtherBeans.as(type, name, context), true);
    }
}
