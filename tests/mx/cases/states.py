"""Cases of what changes, and when: gradients, running statistics, several contexts, executors."""

import copy

from kit import Fixed, a, autograd, chain, cpu, fitted, gluon, init, mxnet, nd, nn, onp, p, r, sym, x, y

CONTEXTS = [cpu, mxnet.cpu(1)]


def _ready(block, ctx=None):
    block.initialize(Fixed(), ctx)
    return block


def _backward(block, data, record_trains=True, backward_trains=True):
    with autograd.record(record_trains):
        result = block(data) ** 2
    result.backward(train_mode=backward_trains)


def grad_gives_a_list():
    (v := x.copy()).attach_grad()
    with autograd.record():
        result = v * nd.array(v)
        (slope,) = autograd.grad(nd.arcsinh(v), v, create_graph=True)
    slope.backward()
    return autograd.grad(result, v, y.astype("float32")), v.grad


def assignments_and_operators_in_place():
    grid, values = nd.arange(6).reshape(3, 2), a(5, 0, 7)
    grid[0] = grid[2]
    grid[:, 0] = grid[:, 1] * 2
    values[values == 0] = -1
    row = grid[1]
    row *= 2
    row **= 2
    return grid, values, row


def gradients_accumulate_from_zero_after_a_change_of_request():
    found = []
    for compiled in False, True:
        (net := _ready(chain(nn.Dense(2), nn.Dense(1)))).hybridize(compiled)
        _backward(net, x)
        net.collect_params().setattr("grad_req", "add")
        _backward(net, x)
        _backward(net, x * 2)
        gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.1}).step(6)
        found += [net[0].weight.grad(), net[0].weight.data()]
    return found


def a_fixed_gamma_counts_as_one():
    norm = _ready(nn.BatchNorm(scale=False, beta_initializer=Fixed(), in_channels=3))
    norm.gamma.set_data(a(5, 5, 5))
    _backward(norm, x)
    try:
        return norm.running_mean.grad()
    except RuntimeError:
        return norm.beta.grad(), norm(x)


def _statistics_by_step(compiled):
    (norm := _ready(nn.BatchNorm(momentum=0.5, in_channels=3))).hybridize(compiled)
    with autograd.train_mode():
        found = [norm(x), norm.running_mean.data().copy()]
    with autograd.record():
        result = norm(x) + norm(y * 3)
    found.append(norm.running_var.data().copy())
    for _ in range(2):
        result.backward(retain_graph=True)
        nd.waitall()
        found += [norm.running_mean.data().copy(), norm.running_var.data().copy()]
    (v := p.copy()).attach_grad()
    for backward_trains in True, False:
        _backward(norm, v, False, backward_trains)
        found += [v.grad.copy(), norm.running_mean.data().copy()]
    norm.collect_params().setattr("grad_req", "null")
    _backward(lambda v: norm(x) * v, v)
    return [*found, norm.running_mean.data()]


def running_statistics_change_in_the_backward_pass():
    return _statistics_by_step(compiled=False)


def running_statistics_change_in_a_compiled_backward_pass():
    return _statistics_by_step(compiled=True)


def each_context_has_its_own_values():
    (parameter := gluon.Parameter("w", shape=2)).initialize(init.One(), CONTEXTS)
    for number, values in enumerate(parameter.list_data()):
        values -= 0.25 * (number + 1)
    before = [values.copy() for values in parameter.list_data()]
    parameter.reset_ctx(cpu)
    return before, parameter.list_data()


def training_in_two_contexts():
    found = []
    for settings in {}, {"update_on_kvstore": False}, {"kvstore": None}:
        net = _ready(chain(nn.Dense(2, use_bias=False, in_units=3), nn.BatchNorm(in_channels=2)), CONTEXTS)
        fitted(net, gluon.Trainer(net.collect_params(), "nag", {"momentum": 0.5}, **settings), r(6, 3), 3, CONTEXTS)
        net.save_parameters("two.params")
        found += [
            net[1].running_mean.list_data(),
            net[0].weight.list_data(),
            net[1].beta.list_grad(),
            nd.load("two.params"),
        ]
    return found


def saved_states_bring_back_the_learning_rate():
    net, found = _ready(nn.Dense(2, in_units=3)), []
    for schedule in None, mxnet.lr_scheduler.FactorScheduler(3, 0.5):
        settings = [{"momentum": 0.5, "lr_scheduler": copy.copy(schedule)} for _ in range(2)]
        first, second = (gluon.Trainer(net.collect_params(), "sgd", one) for one in settings)
        setattr(first.optimizer.lr_scheduler or first.optimizer, "base_lr" if schedule else "lr", 0.2)
        fitted(net, first)
        first.save_states("trainer.states")
        second.load_states("trainer.states")
        found += [second.learning_rate, [values.copy() for values in fitted(net, second)]]
    return found


def momentum_can_be_set_before_the_first_step():
    trainer = gluon.Trainer((net := _ready(nn.Dense(2, in_units=3))).collect_params(), "sgd")
    trainer.optimizer.momentum = 0.9
    return fitted(net, trainer)


def a_module_in_two_contexts():
    hidden = sym.BatchNorm(sym.FullyConnected(sym.var("data"), num_hidden=2, no_bias=True, name="f"), name="b")
    outputs = sym.SoftmaxOutput(
        sym.LeakyReLU(hidden, act_type="prelu", name="p"), name="softmax", normalization="batch"
    )
    module = mxnet.mod.Module(outputs, context=CONTEXTS, work_load_list=[1, 2])
    module.bind([("data", (9, 3))], [("softmax_label", (9,))], inputs_need_grad=True)
    module.init_params(Fixed())
    module.init_optimizer(optimizer="adam")
    for _ in range(2):
        module.forward_backward(mxnet.io.DataBatch([r(9, 3)], [r(9) > 0.2]))
        module.update()
    nd.waitall()  # MXNet does not wait for its running statistics.
    return module.get_params(), module.get_outputs(), module.get_input_grads()


def an_executor_follows_element_types():
    found = []
    for dtype, head in ("float64", "float64"), (None, "int32"), ("int32", "int32"):
        executor = (3 * sym.var("u", dtype=dtype) * sym.var("v", dtype=dtype)).simple_bind(cpu, u=(1,), v=(1,))
        (output,) = executor.outputs
        executor.forward(is_train=True, u=onp.ones(1), v=onp.ones(1) * 5)
        executor.backward(a(-2, dtype=head))
        found += [output, executor.grad_arrays]
    return found


def an_executor_goes_backward_after_any_forward_pass():
    executor = (sym.var("v") ** 2).bind(cpu, [x.copy()], [x * 0], "add")
    executor.forward()
    executor.backward(y)
    executor.forward(is_train=True, v=p)
    executor.backward(y)
    executor.backward(p)
    return executor.grad_arrays


def a_composite_metric_passes_names_on():
    metric = mxnet.metric.CompositeEvalMetric([mxnet.metric.MSE(output_names=["b"], label_names=["a"])])
    metric.update_dict({"z": p, "a": x}, {"b": y, "c": p})
    return metric.get()
