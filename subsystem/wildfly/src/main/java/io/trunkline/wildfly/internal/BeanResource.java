package io.trunkline.wildfly.internal;

import io.trunkline.broker.Broker;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.wildfly.internal.runtime.KernelService;
import java.util.Optional;
import java.util.Set;
import javax.management.ObjectName;
import javax.management.Query;
import org.jboss.as.controller.AbstractAddStepHandler;
import org.jboss.as.controller.AbstractRemoveStepHandler;
import org.jboss.as.controller.AbstractWriteAttributeHandler;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.PathAddress;
import org.jboss.as.controller.PathElement;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.SimpleOperationDefinitionBuilder;
import org.jboss.as.controller.SimpleResourceDefinition;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.as.controller.registry.Resource;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** {@code listener=*}, {@code channel=*} or {@code queue=*}. A change reaches the running MBean at once. */
final class BeanResource extends SimpleResourceDefinition {
    private static final Logger LOG = Logger.getLogger("io.trunkline.wildfly");
    private static final ObjectName BROKER = ObjectNameParser.parse(Broker.NAME);
    private static final AttributeDefinition DELETE_DATA = new SimpleAttributeDefinitionBuilder(
                    "delete-data", ModelType.BOOLEAN, true)
            .setDefaultValue(ModelNode.FALSE)
            .build();

    private final ResourceType kind;
    private final KernelService host;

    BeanResource(ResourceType kind, KernelService host) {
        super(new Parameters(PathElement.pathElement(kind.key()), texts(kind)));
        this.kind = kind;
        this.host = host;
    }

    private static ResourceDescriptions texts(ResourceType kind) {
        return new ResourceDescriptions(kind.description())
                .with(kind.settings())
                .with(kind.figures())
                .with(
                        "add",
                        kind.isStore()
                                ? "Creates the store, or applies these settings to the existing store with this name"
                                : "Opens the port")
                .with(
                        "remove",
                        kind.isStore()
                                ? "Removes the resource; the store and its messages stay, unless delete-data is given"
                                : "Closes the port")
                .with(
                        "remove.delete-data",
                        "Also deletes the store with its messages, which cannot be undone. In a batch, this happens once the whole batch has succeeded")
                .with("purge", "Removes all messages, and returns their number")
                .with("diagnose", "Explains why no messages are being delivered");
    }

    @Override
    public void registerAttributes(ManagementResourceRegistration registration) {
        for (MBeanAttribute setting : kind.settings()) {
            registration.registerReadWriteAttribute(setting.definition(), null, new Write());
        }
        MBeanOperations.show(registration, kind.figures(), kind::running);
    }

    @Override
    public void registerOperations(ManagementResourceRegistration registration) {
        super.registerOperations(registration);
        registration.registerOperationHandler(
                operation("add")
                        .setParameters(kind.settings().stream()
                                .map(MBeanAttribute::definition)
                                .toArray(AttributeDefinition[]::new))
                        .build(),
                new Add());
        SimpleOperationDefinitionBuilder remove = operation("remove");
        if (kind.isStore()) {
            remove.addParameter(DELETE_DATA);
            registration.registerOperationHandler(
                    operation("purge")
                            .setRuntimeOnly()
                            .setReplyType(ModelType.LONG)
                            .build(),
                    MBeanOperations.calling(kind::running, "purge"));
            registration.registerOperationHandler(
                    operation("diagnose")
                            .setRuntimeOnly()
                            .setReadOnly()
                            .setReplyType(ModelType.STRING)
                            .build(),
                    MBeanOperations.calling(kind::running, "diagnose"));
        }
        registration.registerOperationHandler(remove.build(), new Remove());
    }

    private SimpleOperationDefinitionBuilder operation(String name) {
        return new SimpleOperationDefinitionBuilder(name, getResourceDescriptionResolver());
    }

    /** Adds a step that makes the MBean match the model. At boot the subsystem deploys all resources as one batch. */
    private void follow(OperationContext outer, boolean removed) {
        if (outer.isBooting()) {
            return;
        }
        outer.addStep(
                (context, operation) -> {
                    if (!host.isRunning()) {
                        context.reloadRequired();
                        context.completeStep(OperationContext.RollbackHandler.REVERT_RELOAD_REQUIRED_ROLLBACK_HANDLER);
                        return;
                    }
                    String name = context.getCurrentAddressValue();
                    DeploymentSpec wanted = removed
                            ? null
                            : kind.guest(
                                    name,
                                    context,
                                    context.readResource(PathAddress.EMPTY_ADDRESS)
                                            .getModel());
                    DeploymentSpec before = host.resource(kind.deployment(name));
                    boolean existed = MBeanOperations.exists(kind.running(name));
                    Optional<String> problem = host.setResource(kind.deployment(name), wanted);
                    if (problem.isPresent()) {
                        context.getFailureDescription().set(problem.get());
                        context.setRollbackOnly();
                    }
                    context.completeStep(
                            (OperationContext.RollbackHandler) (rolledBack, unused) -> restore(name, before, existed));
                },
                OperationContext.Stage.RUNTIME);
    }

    /** A store that the failed operation itself created goes again, unless somebody has published to it meanwhile. */
    private void restore(String name, @Nullable DeploymentSpec before, boolean existed) {
        host.setResource(kind.deployment(name), before)
                .ifPresent(problem -> LOG.warnf("%s was not restored: %s", kind.deployment(name), problem));
        try {
            if (kind.isStore()
                    && !existed
                    && MBeanOperations.exists(kind.running(name))
                    && Long.valueOf(0).equals(MBeanOperations.call(() -> MBeanOperations.server()
                            .getAttribute(kind.running(name), "Depth")))) {
                deleteStore(name);
            }
        } catch (OperationFailedException e) {
            LOG.warnf("The store of %s stays: %s", kind.deployment(name), e.getMessage());
        }
    }

    private void deleteStore(String name) throws OperationFailedException {
        MBeanOperations.invoke(BROKER, "delete" + kind.type(), name);
    }

    private final class Add extends AbstractAddStepHandler {
        @Override
        protected void performRuntime(OperationContext context, ModelNode operation, Resource resource) {
            follow(context, false);
        }
    }

    private final class Write extends AbstractWriteAttributeHandler<Void> {
        @Override
        protected boolean applyUpdateToRuntime(
                OperationContext context,
                ModelNode operation,
                String attribute,
                ModelNode value,
                ModelNode previous,
                HandbackHolder<Void> handback) {
            follow(context, false);
            return false;
        }

        @Override
        protected void revertUpdateToRuntime(
                OperationContext context,
                ModelNode operation,
                String attribute,
                ModelNode previous,
                ModelNode value,
                Void handback) {
            // The step that made the change undoes it.
        }
    }

    private final class Remove extends AbstractRemoveStepHandler {
        @Override
        protected void performRemove(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            if (deletes(context, operation) && !host.isRunning()) {
                throw new OperationFailedException(
                        "delete-data needs a running broker; reload the server first, or leave it out");
            }
            super.performRemove(context, operation, model);
        }

        @Override
        protected void performRuntime(OperationContext context, ModelNode operation, ModelNode model)
                throws OperationFailedException {
            follow(context, true);
            if (deletes(context, operation)) {
                context.addStep((last, unused) -> deleteIfKept(last), OperationContext.Stage.VERIFY);
            }
        }

        /** This cannot be undone, so it waits until the whole batch has succeeded and the configuration is written. */
        private void deleteIfKept(OperationContext context) throws OperationFailedException {
            String name = context.getCurrentAddressValue();
            if (host.resource(kind.deployment(name)) != null) {
                throw new OperationFailedException("'" + name + "' cannot be deleted and added in one batch; use two");
            }
            Object sources = MBeanOperations.call(() -> MBeanOperations.server()
                    .queryNames(new ObjectName("trunkline:*"), Query.eq(Query.attr("DeadStore"), Query.value(name))));
            if (!Set.of().equals(sources)) {
                throw new OperationFailedException("'" + name + "' is the dead-letter queue of " + sources
                        + "; delete that first, or give it another");
            }
            context.completeStep((OperationContext.ResultHandler) (result, ended, operation) -> {
                try {
                    if (result == OperationContext.ResultAction.KEEP && MBeanOperations.exists(kind.running(name))) {
                        deleteStore(name);
                    }
                } catch (OperationFailedException e) {
                    LOG.errorf("The store of %s stays: %s", kind.deployment(name), e.getMessage());
                }
            });
        }

        private boolean deletes(OperationContext context, ModelNode operation) throws OperationFailedException {
            return kind.isStore()
                    && DELETE_DATA.resolveModelAttribute(context, operation).asBoolean();
        }
    }
}
