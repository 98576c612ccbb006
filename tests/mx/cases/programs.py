"""Longer cases. A receiver has the name that the table of methods gives it."""

from kit import Fixed, autograd, cpu, fitted, gluon, grads, images, labels, mxnet, nd, nn, p, rnn, sym, x, y


def array_members():
    ndarray = p.copy()
    ndarray.attach_grad(stype="default")
    with autograd.record():
        source, ndarray = ndarray, ndarray.sum(axis=0, keepdims=True) * ndarray.detach()
    ndarray.backward()
    ndarray = source
    ndarray.wait_to_read()
    found = [
        ndarray.grad,
        ndarray.asnumpy(),
        ndarray.shape,
        ndarray.size,
        ndarray.T,
        str(ndarray.context),
        str(ndarray.ctx),
    ]
    found += [
        ndarray.reshape(-1),
        ndarray.as_in_context(cpu),
        ndarray.astype(dtype="float64", copy=False),
        ndarray.copy(),
    ]
    found += [
        ndarray.mean(axis=0, exclude=True),
        ndarray.copyto(x.copy()),
        ndarray.transpose(),
        ndarray.argmax(axis=1),
    ]
    found += [
        ndarray.expand_dims(axis=0),
        ndarray.norm(axis=1),
        ndarray.take(labels),
        ndarray.sqrt(),
        ndarray.exp(),
    ]
    found += [
        ndarray.flatten(),
        ndarray.softmax(),
        ndarray.swapaxes(0, 1),
        ndarray.log(),
        ndarray.relu(),
        ndarray.square(),
    ]
    found += [ndarray.sigmoid(out=x.copy())]
    ndarray = x[:1, :1]
    found += [float(ndarray.asscalar()), ndarray.squeeze(axis=0)]
    ndarray = x.as_np_ndarray()
    return found, ndarray.as_in_ctx(cpu), ndarray.clip(min=0.2), ndarray.cumsum(axis=0)


def writes_show_through_views():
    whole = nd.zeros((3, 4))
    row, block, flat, same, apart = whole[1], whole[1:], whole.reshape(-1), whole.detach(), whole[:, 1]
    before = whole.copy()
    row[:] = 1
    block[1, ::2] = nd.array([2, 3])
    flat[0] = 4
    whole[:, 3] += 5
    whole[[0, 2], [1, 1]] = 6
    same *= 2
    apart[:] = 9
    return whole, row, block, flat, same, before


def gradient_requests():
    kept, added = x.copy(), y.copy()
    kept.attach_grad()
    added.attach_grad("add")
    with autograd.record():
        first = kept * added
        with autograd.pause():
            constant = kept * 2
    with autograd.record(train_mode=False):
        modes = [autograd.is_training(), autograd.is_recording()]
        second = first * constant if first.sum() < 9 else first
    second.backward(p, retain_graph=True)
    second.backward()
    with autograd.train_mode():
        return kept.grad, added.grad, modes, autograd.is_training()


def higher_orders():
    def slope(a):
        return autograd.grad(nd.sin(nd.log(a)), [a], create_graph=True)[0] * a

    return grads(slope, p)


def a_gradient_of_ones_own():
    class Doubled(autograd.Function):
        def forward(self, a, b):
            self.save_for_backward(b)
            return a * b

        def backward(self, upstream):
            return upstream * self.saved_tensors[0] * 2, upstream

    @mxnet.operator.register("scaled")
    class Properties(mxnet.operator.CustomOpProp):
        def __init__(self, k, **others):
            super().__init__()
            self.k = float(k)

        def create_operator(self, ctx, shapes, types):
            return Scaled(self.k)

    class Scaled(mxnet.operator.CustomOp):
        def __init__(self, k):
            self.k = k

        def forward(self, is_train, req, in_data, out_data, aux):
            self.assign(out_data[0], req[0], in_data[0] * self.k)

        def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
            self.assign(in_grad[0], req[0], out_grad[0] - self.k)

    custom = grads(lambda a: nd.Custom(a, op_type="scaled", k=3, bias=0, for_training=1, num_hidden=2), x)
    return grads(lambda a, b: Doubled()(a, b), x, y), custom


def blocks_of_ones_own():
    class Inner(gluon.HybridBlock):
        def __init__(self):
            super().__init__()
            parameter_dict = self.params
            self.weight = parameter_dict.get(
                "weight",
                shape=(2, 0),
                init=Fixed(),
                allow_deferred_init=True,
                differentiable=True,
                dtype="float32",
                grad_req="write",
                stype="default",
                grad_stype="default",
            )
            self.shift = parameter_dict.get_constant("shift", value=[[1, 2]])

        def hybrid_forward(self, F, data, weight, shift):
            return F.broadcast_add(F.FullyConnected(data, weight, num_hidden=2, no_bias=True), shift) * 2

    class Outer(gluon.Block):
        def __init__(self):
            super().__init__(prefix="outer_")
            with self.name_scope():
                self.inner, self.first = Inner(), nn.Dense(2)
                self.twin = nn.Dense(2, params=self.first.params)

        def forward(self, data):
            return self.twin(self.first(self.inner(data)).tanh())

    block = Outer()
    block.initialize(init=Fixed(), ctx=cpu, force_reinit=False)
    block.hybridize(static_alloc=True, static_shape=True)
    trainer = gluon.Trainer(
        params=block.collect_params(),
        optimizer="sgd",
        optimizer_params={"learning_rate": 0.01},
        kvstore="local",
        update_on_kvstore=False,
        compression_params=None,
    )
    fitted(block, trainer)
    trainer.set_learning_rate(trainer.learning_rate / 2)
    trainer.step(batch_size=2, ignore_stale_grad=True)
    return list(block.collect_params()), fitted(block, trainer), block.forward(x), isinstance(block, nn.Block)


def parameter_members():
    parameter = gluon.Parameter("a", shape=(2, 3), init="ones", grad_req="add")
    parameter.initialize(init=Fixed(), ctx=cpu, force_reinit=True)
    held = parameter.data(ctx=cpu)
    parameter.set_data(x)
    (parameter_dict := gluon.ParameterDict(prefix="p_")).update({"a": parameter})
    parameter_dict.get("b", shape=2)
    parameter_dict.initialize(Fixed(), ctx=cpu, force_reinit=False)
    parameter_dict.reset_ctx(cpu)
    parameter_dict.setattr("lr_mult", 2)
    parameter_dict.zero_grad()
    names = [(one.name, one.lr_mult) for one in parameter_dict.values()]
    return held, parameter.grad(ctx=cpu), names, isinstance(parameter, gluon.parameter.Parameter)


def several_contexts_sum_their_gradients():
    contexts = cpu, mxnet.cpu(1)
    (block := nn.Dense(2)).initialize(Fixed(), list(contexts))
    block.hybridize()
    block.bias.lr_mult = 3
    return fitted(block, gluon.Trainer(block.collect_params(), "sgd"), contexts=contexts), block.weight.shape


def a_sparse_gradient_leaves_other_rows_alone():
    (block := nn.Embedding(4, 2, sparse_grad=True)).initialize(Fixed())
    trainer = gluon.Trainer(block.collect_params(), "sgd", {"momentum": 0.9, "wd": 0.5, "learning_rate": 0.1})
    return fitted(block, trainer, labels, 1) and fitted(block, trainer, labels + 1, 1)


def files_and_members():
    block = nn.HybridSequential(prefix="net_")
    with block.name_scope():
        block.add(nn.Dense(2), nn.BatchNorm())
    block.initialize(Fixed())
    block.hybridize(backend=None, dedup_subgraph=True) if mxnet.__name__ != "mxnet" else block.hybridize()
    found = [block(x), list(block.params), isinstance(block, nn.HybridBlock)]
    block.save_parameters("a.params")
    block.save_params("old.params")
    block.export("net", epoch=3)
    block.load_parameters("a.params", ctx=cpu, cast_dtype=False, allow_missing=False, ignore_extra=False)
    block.load_parameters("old.params")
    nd.save("list", [x, labels.astype("int32")])
    found += [sorted(nd.load(name)) for name in ("a.params", "old.params", "net-0003.params")] + nd.load("list")
    symbol, arguments, states = mxnet.model.load_checkpoint("net", 3)
    block = block[1]
    found += [block.gamma.data(), block.beta.data(), sorted(states), symbol.list_outputs(), arguments]
    imported = nn.SymbolBlock(outputs=symbol, inputs=sym.var("data"))
    imported.collect_params().load("net-0003.params")
    return found, imported(x), nn.Sequential(prefix="s_").name


def recurrent_states():
    class Model(gluon.Block):
        def begin_state(self, **settings):
            block = rnn.GRU(2, 3)
            return block.begin_state(batch_size=2, func=nd.ones, ctx=cpu)

    return Model().begin_state()


def datasets_and_metrics():
    dataset, metric = gluon.data.ArrayDataset(x, labels), mxnet.metric.Accuracy()
    metric.update(labels=[labels], preds=[x])
    metric.reset()
    metric.update(labels, p)
    changed = dataset.transform(lambda a, b: a * b, lazy=False)
    return dataset.transform_first(nd.exp)[1], changed[0], metric.get(), len(dataset.filter(lambda one: one[1] > 0))


def updaters_and_stores():
    first = mxnet.optimizer.create(
        name="adagrad", clip_gradient=1, eps=0.1, rescale_grad=2, learning_rate=0.1, wd=0, lr_scheduler=None
    )
    mxnet.optimizer.get_updater(first)(0, y, weight := x.copy())
    (store := mxnet.kv.create("local")).init(3, x)
    store.set_optimizer(mxnet.optimizer.SGD(learning_rate=0.1, momentum=0.5, wd=0.1, lr_scheduler=None))
    store.push(3, [y, p])
    store.pull(3, out=(pulled := x.copy()))
    return weight, pulled


def a_module_learns():
    data = sym.var("data", shape=(2, 4, 7, 6), dtype="float32", init=None, stype="default")
    hidden = sym.BatchNorm(
        sym.Convolution(data, kernel=(3, 3), num_filter=2, name="conv"), fix_gamma=False, name="bn"
    )
    hidden = 1 - sym.FullyConnected(sym.Activation(hidden, "relu"), num_hidden=3, name="fc") / 2
    symbol = sym.SoftmaxOutput(data=hidden, name="softmax")
    data_iter = mxnet.io.NDArrayIter(nd.concat(images, images[:1] * 2, dim=0), nd.array([2, 0, 1]), 2)
    module = mxnet.mod.Module(
        symbol=symbol, data_names=["data"], label_names=["softmax_label"], context=cpu, state_names=None
    )
    module.fit(data_iter, num_epoch=2, initializer=Fixed(), optimizer_params={"learning_rate": 0.1, "wd": 0.1})
    data_iter.reset()
    shapes = symbol.infer_shape(data=(2, 4, 7, 6))
    return (
        module.get_params(),
        module.predict(data_iter),
        module.score(data_iter, "ce"),
        symbol.list_arguments(),
        shapes,
    )
